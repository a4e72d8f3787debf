/** For contenders whose answer to an approval is the result, which saves them a third request. */
export function keepingResults() {
  const results = new Map();
  return {
    keep: async (orderId, answer) => void results.set(orderId, await answer),
    result(orderId) {
      const result = results.get(orderId);
      results.delete(orderId);
      return result;
    },
  };
}
