const NEWLINE = 0x0a;

/** The lines of a stream, as bytes. A line longer than `maxBytes` is not buffered, and is yielded as undefined. */
export async function* streamLines(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<Buffer | undefined> {
  let parts: Buffer[] = [];
  let length = 0;
  function add(part: Buffer) {
    length += part.length;
    if (length > maxBytes) parts = [];
    else parts.push(part);
  }
  function take() {
    const line = length > maxBytes ? undefined : parts.length === 1 ? parts[0] : Buffer.concat(parts);
    [parts, length] = [[], 0];
    return line;
  }
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      yield take();
      start = end + 1;
    }
    add(chunk.subarray(start));
  }
  if (length) yield take();
}
