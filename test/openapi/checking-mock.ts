import { createServer } from 'node:http';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { OpenAPIBackend } from 'openapi-backend';
import { onTestFinished } from 'vitest';

const withoutNullable = ({ nullable: _, ...schema }) => schema;

/** These operations without their replies, and what they refer to. The validator is slow to read a whole document. */
function partOf(document, ids) {
  const part = { openapi: document.openapi, info: document.info, paths: {}, components: {} };
  const copyReferred = (value) =>
    JSON.stringify(value, (key, item) => {
      const [, , kind, name] = key === '$ref' ? item.split('/') : [];
      if (name && !part.components[kind]?.[name])
        copyReferred(((part.components[kind] ??= {})[name] = document.components[kind][name]));
      return item;
    });
  for (const [path, item] of Object.entries(document.paths))
    for (const [method, { operationId, parameters, requestBody }] of Object.entries(item))
      if (ids.includes(operationId))
        (part.paths[path] ??= {})[method] = { operationId, parameters, requestBody, responses: {} };
  copyReferred(part.paths);
  // The validator takes `nullable` only beside `type`, and GitHub also puts it beside `oneOf`.
  return JSON.parse(JSON.stringify(part), (_, item) =>
    item?.nullable === true && !item.type ? { anyOf: [{ type: 'null' }, withoutNullable(item)] } : item,
  );
}

/**
 * An API on loopback whose requests openapi-backend checks against the document. `handlers` give `[status, body]` by
 * operationId. A request that does not fit gets 400, and is listed in `misfits`.
 */
export async function startCheckingMock(document, handlers, { isForm = false } = {}) {
  const api = await new OpenAPIBackend({
    definition: partOf(document, Object.keys(handlers)),
    quick: true,
    coerceTypes: true,
    // A form has only text. JSON must have the right types as it is.
    customizeAjv: (ajv) =>
      Object.assign(ajv, { opts: { ...ajv.opts, ...(isForm && { coerceTypes: true }) } }),
    ajvOpts: { validateFormats: false },
  }).init();
  const mock = { url: '', calls: [], misfits: [] };

  function answer({ method, url, headers }, sent) {
    const parseForm = () => api.router.parseRequest({ method, path: `/?${sent}`, headers }).query;
    const body = sent === '' ? undefined : isForm ? parseForm() : JSON.parse(sent);
    const request = { method, path: url, headers, body };
    const operation = api.matchOperation(request);
    const types = Object.keys(operation?.requestBody?.content ?? {});
    // The validator looks only at a body that is declared as JSON.
    if (isForm && types.length > 0)
      operation.requestBody.content['application/json'] ??= operation.requestBody.content[types[0]];
    const errors = operation ? api.validateRequest(request, operation).errors : ['no such operation'];
    if (errors || (body && headers['content-type'] !== types[0])) {
      mock.misfits.push({ method, url, errors });
      return [400, { errors }];
    }
    const call = { id: operation.operationId, url, body, authorization: headers.authorization };
    mock.calls.push(call);
    return handlers[call.id]({ ...call, params: api.router.parseRequest(request, operation).params });
  }

  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, await text(request));
    response.writeHead(status, body && { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(mock, { url: `http://127.0.0.1:${server.address().port}` });
}
