/** The `WitnessFile` port in memory. Each process begins with an empty one, as a new host does. */
export function newWitnessFile() {
  const savedEnds = new Map();
  const savedLandmarks = {};
  let savedCursor;
  return {
    endOf: (stream) => savedEnds.get(stream),
    deletedStreams: () => [],
    landmark: (name) => savedLandmarks[name],
    cursor: () => savedCursor,
    save({ ends = [], landmarks, cursor = savedCursor }) {
      for (const end of ends) savedEnds.set(end.stream, end);
      Object.assign(savedLandmarks, landmarks);
      savedCursor = cursor;
    },
  };
}
