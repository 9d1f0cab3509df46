/**
 * @param {string} name
 * @param {unknown} value
 */
export async function save(name, value) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`/api/${name}`, { method: "PUT", headers, body: JSON.stringify(value) });
  if (!response.ok) throw new Error(`Saving ${name} failed with ${response.status}`);
}
