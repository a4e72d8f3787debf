// The shop's records, and what each write does to them. Nothing here asks whether a write should happen.
import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';

const TABLES = ['products', 'users', 'orders'];

const roundToCents = (dollars) => Math.round(dollars * 100) / 100;
export const totalOf = (amounts) => roundToCents(amounts.reduce((sum, amount) => sum + amount, 0));

export async function readDatabase(path) {
  try {
    const database = JSON.parse(await readFile(path, 'utf8'));
    const missing = TABLES.find((table) => typeof database?.[table] !== 'object');
    if (missing) throw new Error(`it has no "${missing}"`);
    return database;
  } catch (cause) {
    throw new Error(`Cannot use ${path} as the shop's database: ${cause.message}`, { cause });
  }
}

/** A record is copied when it is first reached, so starting afresh costs nothing. */
export class Records {
  #database;
  #copies = new Map();

  constructor(database) {
    this.#database = database;
  }

  reset() {
    this.#copies.clear();
  }

  get(table, id) {
    if (!Object.hasOwn(this.#database[table], id)) return undefined;
    const key = `${table}/${id}`;
    if (!this.#copies.has(key)) this.#copies.set(key, structuredClone(this.#database[table][id]));
    return this.#copies.get(key);
  }

  /** The records that differ from the database, by `table/id`. */
  changed() {
    const isChanged = ([key, record]) => {
      const [table, ...id] = key.split('/');
      return !isDeepStrictEqual(record, this.#database[table][id.join('/')]);
    };
    return Object.fromEntries([...this.#copies].filter(isChanged));
  }

  products() {
    return Object.values(this.#database.products);
  }

  item(id) {
    const product = this.products().find(({ variants }) => Object.hasOwn(variants, id));
    return product && { name: product.name, product_id: product.product_id, ...product.variants[id] };
  }

  paymentMethod(userId, id) {
    return Object.values(this.get('users', userId)?.payment_methods ?? {}).find((method) => method.id === id);
  }

  /** By `email`, or by `first_name`, `last_name` and `zip`. */
  findUserId({ email, first_name: first, last_name: last, zip }) {
    const same = (known, given) => known.toLowerCase() === String(given).toLowerCase();
    return Object.values(this.#database.users).find((user) =>
      email === undefined
        ? same(user.name.first_name, first) &&
          same(user.name.last_name, last) &&
          this.get('users', user.user_id).address.zip === zip
        : same(user.email, email),
    )?.user_id;
  }
}

/** A negative amount is a refund. */
function charge(records, order, methodId, amount) {
  order.payment_history.push({
    transaction_type: amount > 0 ? 'payment' : 'refund',
    amount: Math.abs(amount),
    payment_method_id: methodId,
  });
  const method = records.paymentMethod(order.user_id, methodId);
  if (method?.source === 'gift_card') method.balance = roundToCents(method.balance - amount);
}

/** What each payment method has paid and not had back, as `[id, amount]`. */
function paidByMethod({ payment_history: history }) {
  const paid = new Map();
  for (const { transaction_type: type, amount, payment_method_id: id } of history) {
    paid.set(id, totalOf([paid.get(id) ?? 0, type === 'payment' ? amount : -amount]));
  }
  return [...paid].filter(([, amount]) => amount !== 0);
}

/** The order's items after a swap, and how much more they cost. A pair that names nothing is passed over. */
function swap(records, order, { item_ids: oldIds, new_item_ids: newIds }) {
  const items = [...order.items];
  for (const [index, oldId] of oldIds.entries()) {
    const place = order.items.findIndex((item, at) => item.item_id === oldId && items[at] === item);
    const { available, ...replacement } = records.item(newIds[index]) ?? {};
    if (place >= 0 && available !== undefined) items[place] = replacement;
  }
  return { items, difference: totalOf(items.map(({ price }, at) => price - order.items[at].price)) };
}

export const setAddress = (records, record, address) => Object.assign(record, { address });

export function cancel(records, order, { reason }) {
  for (const [id, amount] of paidByMethod(order)) charge(records, order, id, -amount);
  Object.assign(order, { status: 'cancelled', cancel_reason: reason });
}

export function movePayment(records, order, { payment_method_id: methodId }) {
  const paid = paidByMethod(order);
  charge(records, order, methodId, totalOf(paid.map(([, amount]) => amount)));
  for (const [id, amount] of paid) charge(records, order, id, -amount);
}

export function changeItems(records, order, body) {
  const { items, difference } = swap(records, order, body);
  charge(records, order, body.payment_method_id, difference);
  Object.assign(order, { status: 'pending (item modified)', items });
}

export function requestExchange(records, order, body) {
  Object.assign(order, {
    status: 'exchange requested',
    exchange_items: body.item_ids.toSorted(),
    exchange_new_items: body.new_item_ids.toSorted(),
    exchange_payment_method_id: body.payment_method_id,
    exchange_price_difference: swap(records, order, body).difference,
  });
}

export function requestReturn(records, order, body) {
  Object.assign(order, {
    status: 'return requested',
    return_items: body.item_ids.toSorted(),
    return_payment_method_id: body.payment_method_id,
  });
}
