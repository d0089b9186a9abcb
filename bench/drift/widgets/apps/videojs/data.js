const captions = [
  ['English', 'en', 'The exits are at the back'],
  ['Dansk', 'da', 'Udgangene er bagerst'],
  ['Deutsch', 'de', 'Der Ausgang ist hinten'],
];

// A silent 8-bit WAV file stands in for the film.
function silence(seconds) {
  const size = seconds * 8000;
  const words = (...values) => new Uint32Array(values);
  const parts = ['RIFF', words(size + 36), 'WAVEfmt ', words(16, 0x10001, 8000, 8000, 0x80001), 'data', words(size), new Uint8Array(size).fill(128)];
  return URL.createObjectURL(new Blob(parts, { type: 'audio/wav' }));
}
