// Tells the host what is typed into a password field, so that it can mask that in requests and the console.

const MAX_LENGTH = 1000;

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
export function watchPassword(field) {
  let last = "";
  const tell = () => {
    const text = field.value.slice(0, MAX_LENGTH);
    if (text === last) return;
    const byOneKey =
      Math.abs(text.length - last.length) === 1 && (text.startsWith(last) || last.startsWith(text));
    const charset = field.form?.acceptCharset.split(/[ ,]/)[0] || field.ownerDocument.characterSet;
    const report = { kind: "password", text, before: byOneKey ? last : null, charset };
    /** @type {any} */ (globalThis).__arcReport?.(JSON.stringify(report));
    last = text;
  };
  field.addEventListener("input", tell, true);
  tell();
}
