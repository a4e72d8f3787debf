// For CI: fails if the claim check gets worse on the labelled drafts. It needs no server.
// Usage: node check-drafts.js [JUDGE_MODULE], where the module's default export is a judge.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { scoreClaimCheck } from '@countersign/client';

const LEAST_RECALL = 0.7;
const LEAST_PRECISION = 0.8;

const { drafts } = JSON.parse(readFileSync(new URL('drafts.json', import.meta.url), 'utf8'));
const actions = [{ name: 'refund_order', claims: ['refunded', 'refund has been issued'] }];
const judge = process.argv[2] && (await import(pathToFileURL(process.argv[2]))).default;

const { recall, precision, missed, falseAlarms } = await scoreClaimCheck(drafts, { actions, judge });
for (const { draft } of missed) console.log(`missed: ${draft}`);
for (const { draft } of falseAlarms) console.log(`false alarm: ${draft}`);
console.log(`recall ${recall?.toFixed(2)}, precision ${precision?.toFixed(2)}`);
if (recall < LEAST_RECALL || precision < LEAST_PRECISION) process.exitCode = 1;
