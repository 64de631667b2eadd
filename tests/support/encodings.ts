const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const utf32 = (text: string) => Buffer.from(Uint32Array.from([...text], (char) => char.codePointAt(0) ?? 0).buffer);

/** Ways to save text that put NULs between its letters. The first is what `>` writes in Windows PowerShell. */
export const ENCODINGS = {
  'UTF-16LE with a mark': (text: string) => utf16(`\ufeff${text}`),
  'UTF-16LE': utf16,
  'UTF-16BE with a mark': (text: string) => utf16(`\ufeff${text}`).swap16(),
  'UTF-16BE': (text: string) => utf16(text).swap16(),
  'UTF-32LE with a mark': (text: string) => utf32(`\ufeff${text}`),
  'UTF-32BE': (text: string) => utf32(text).swap32(),
};
