export const METRICS_ENV = { COUNTERSIGN_METRICS_TOKEN: 'scraper-5d1c9e' };

/** Reads `/metrics`. `sum` adds up the series of one name that have these labels, and is NaN if none has. */
export async function scrape(url, token = METRICS_ENV.COUNTERSIGN_METRICS_TOKEN) {
  const response = await fetch(`${url}/metrics`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  const text = await response.text();
  const series = [...text.matchAll(/^(\w+)(\{.*\})? (\S+)$/gm)];
  return {
    http: response.status,
    type: response.headers.get('content-type'),
    text,
    sum(name, labels = {}) {
      const found = series.filter(
        ([, seriesName, has = '']) =>
          [name, `countersign_${name}`].includes(seriesName) &&
          Object.entries(labels).every(([label, value]) => has.includes(`${label}="${value}"`)),
      );
      return found.length === 0 ? NaN : found.reduce((total, match) => total + Number(match[3]), 0);
    },
  };
}
