// Yes and no as pages write them. An exported script carries this function as source.

/** Undefined for any other word. `read` is the field's, since an attribute such as `disabled` is true by being there. */
export function readBoolean(written: string, read = 'text'): boolean | undefined {
  const text = written.replaceAll('\ufe0f', '').trim().toLowerCase();
  if (read.startsWith('@') && (text === '' || text === read.slice(1).toLowerCase())) return true;
  if (/^(true|yes|y|on|checked|1|[✓✔☑✅])$/.test(text)) return true;
  // A column of ticks is blank, or has a dash, where there is none.
  return /^(false|no|n|off|unchecked|0|[✗✘✕✖×☐❌\p{Pd}]|)$/u.test(text) ? false : undefined;
}
