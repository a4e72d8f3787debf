#!/bin/sh
# Makes the certificates and passwords of the Compose file's EventStoreDB server. What the folder already has is kept.
set -eu

folder=${1:?Usage: make-secrets.sh FOLDER}
umask 077
mkdir -p "$folder"
chmod 700 "$folder"
cd "$folder"

if [ ! -d tls ]; then
  mkdir -p new-tls/ca
  (
    cd new-tls
    openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj '/CN=Countersign store CA' \
      -addext keyUsage=critical,keyCertSign -keyout ca.key -out ca/ca.crt
    cat >node.ext <<END
subjectAltName = DNS:eventstore, DNS:localhost, IP:127.0.0.1
keyUsage = critical, digitalSignature, keyEncipherment
extendedKeyUsage = serverAuth, clientAuth
END
    openssl req -newkey rsa:2048 -nodes -subj /CN=eventstoredb-node -keyout node.key -out node.csr
    openssl x509 -req -in node.csr -CA ca/ca.crt -CAkey ca.key -set_serial 1 -days 3650 -extfile node.ext -out node.crt
    # Whoever could sign another certificate could pass for a node, and nodes have every right.
    rm ca.key node.csr node.ext
  )
  # The server runs under its own user id. Other users of this host cannot enter the folder above.
  chmod -R a+rX new-tls
  mv new-tls tls
fi

url() { echo "esdb://$1:$2@eventstore:2113?tlsCAFile=/store-ca/ca.crt"; }

if [ ! -f server.env ]; then
  admin=$(openssl rand -hex 24)
  ops=$(openssl rand -hex 24)
  service=$(openssl rand -hex 24)
  eraser=$(openssl rand -hex 24)
  echo "COUNTERSIGN_STORE='$(url countersign-service "$service")'" >service.env
  echo "COUNTERSIGN_STORE='$(url countersign-eraser "$eraser")'" >eraser.env
  cat >administrator.env <<END
ADMIN_URL='$(url admin "$admin")'
SERVICE_PASSWORD=$service
ERASER_PASSWORD=$eraser
END
  cat >server.env <<END
EVENTSTORE_DEFAULT_ADMIN_PASSWORD=$admin
EVENTSTORE_DEFAULT_OPS_PASSWORD=$ops
END
fi
