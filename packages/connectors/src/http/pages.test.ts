import { describe, expect, it } from 'vitest';
import { connect } from '../connection.fixture.ts';
import { MAX_PAGES, nextLinkOf } from './pages.ts';
import { findPartialLists } from './partial.ts';
import { answering, shopThat } from './shop.fixture.ts';

const pageOf = ({ url }) => Number(/page=(\d+)/.exec(url)?.[1] ?? 1);
const paging =
  (count, bodyOf, linkTo = (page) => `?page=${page}`) =>
  (response, request) => {
    const page = pageOf(request);
    const link = page < count && { link: `<${linkTo(page + 1)}>; rel="next"` };
    answering(200, JSON.stringify(bodyOf(page)), { etag: `"${page}"`, ...link })(response);
  };

describe('a list in pages', () => {
  it.each([
    [(page) => [page], [1, 2, 3]],
    [
      (page) => ({ total_count: 3, items: [page], has_more: page < 3 }),
      { total_count: 3, items: [1, 2, 3], has_more: false },
    ],
  ])('is read whole, with the credential and without the ETag of a page (%#)', async (bodyOf, whole) => {
    const shop = await shopThat(paging(3, bodyOf));
    expect(await shop.observe({ get: '/l' })).toMatchObject({ value: whole, tag: undefined, partial: [] });
    expect(await shop.read({ get: '/l' })).toMatchObject({ outcome: 'done', result: whole });
    expect(shop.received.map(({ headers }) => headers.authorization)).toEqual(Array(6).fill('reader'));
  });

  it('is not followed where one page is enough, or after a write', async () => {
    const shop = await shopThat(paging(3, (page) => [page]));
    expect((await shop.observe({ get: '/l', one_page: true })).value).toEqual([1]);
    expect((await shop.write({ post: '/l' })).result).toEqual([1]);
    expect(shop.received).toHaveLength(2);
  });

  const failingLater = (response, request) =>
    pageOf(request) > 1 ? answering(404)(response) : paging(2, () => [1])(response, request);

  it.each([
    ['never ends', paging(Infinity, () => [1]), new RegExp(`at most ${MAX_PAGES}`)],
    ['outgrows max_reply', paging(9, () => ['x'.repeat(300)]), /max_reply/],
    ['is a record', paging(2, (id) => ({ id, tags: [] })), /only the pages of a list/],
    ['changes its shape', paging(2, (page) => (page === 1 ? [1] : { ok: false })), /does not go on/],
    ['loses a page', failingLater, /lacks page 2/],
    ['is a range that nobody asked for', answering(206, '[1]'), /only a part/],
  ])('that %s is never taken for the whole', async (_what, answer, message) => {
    const shop = await shopThat(answer, { max_reply: '1KiB' });
    await expect(shop.observe({ get: '/l' })).rejects.toThrow(message);
    expect(await shop.read({ get: '/l' })).toMatchObject({
      outcome: 'failed',
      result: null,
      message: expect.stringMatching(message),
    });
  });

  it('is not followed to another host, or out of the base path', async () => {
    const other = await shopThat(answering(200, '[2]'));
    for (const link of [`${other.url}/api/l`, '/api/../admin', '/api-2/l']) {
      const shop = await shopThat(
        paging(
          2,
          () => [1],
          () => link,
        ),
      );
      const api = await connect('http', { url: `${shop.url}/api` });
      await expect(api.observe({ get: '/l' })).rejects.toThrow(/outside/);
      expect([shop.received.length, other.received.length]).toEqual([1, 0]);
    }
  });

  it.each([
    ['</a?x=1,2>; rel="prev", </b>; rel=next', '/b'],
    ['</a>; title="<next>, b"; REL="last Next"', '/a'],
    ['</next>; rel="next-archive"', undefined],
  ])('finds the next page in %s', (header, link) => {
    expect(nextLinkOf(header)).toBe(link);
  });

  it.each([
    [{ items: [1], nextPageToken: 'a' }, ['items']],
    [{ count: 9, next: 'https://x/?page=2', results: [1] }, ['results']],
    [{ members: [1], response_metadata: { next_cursor: 'a' } }, ['members']],
    [{ value: [1], '@odata.nextLink': 'a' }, ['value']],
    [{ data: { files: { nodes: [1], pageInfo: { hasNextPage: true } } } }, ['data.files.nodes']],
    [[{ id: 1, lines: { data: [1], has_more: true } }], ['lines.data']],
    [{ members: [1], response_metadata: { next_cursor: '' }, next: null, has_more: false }, []],
    [{ id: 1, next: 2, tags: [] }, []],
    [{ values: [1], isLast: false }, ['values']],
    [{ data: [1], page: 1, total_pages: 2 }, ['data']],
    [{ Items: [1], LastEvaluatedKey: { pk: 'a' } }, ['Items']],
    [{ items: [1], metadata: { continue: 'a' } }, ['items']],
    [{ records: [1], offset: 'itr8/rec2' }, ['records']],
    [{ items: [1], total_count: 2 }, ['items']],
    [{ items: [1, 2], total_count: 2, total: 4200, offset: 0, page: 2, total_pages: 2, isLast: true }, []],
  ])('finds what %j says is only a part', (body, places) => {
    expect(findPartialLists(body)).toEqual(places);
  });
});
