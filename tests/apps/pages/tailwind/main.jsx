import { useState } from "react";
import { save } from "../api.js";
import { mount } from "../mount.jsx";

const LINKS = [
  { name: "Budget", path: "/s/7hq2" },
  { name: "Roadmap", path: "/s/k9x4" },
  { name: "Old roadmap", path: "/s/m3c8" },
];

function Links() {
  const [links, setLinks] = useState(LINKS);
  const [toast, setToast] = useState("");

  /** @param {string} text */
  function notify(text) {
    setToast(text);
    setTimeout(() => setToast(""), 1500);
  }

  /** @param {import("react").SubmitEvent<HTMLFormElement>} event */
  async function submit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget));
    await save("sharing", { ...fields, links: links.map(({ name }) => name) });
    notify("Changes saved");
  }

  return (
    <main className="mx-auto max-w-xl space-y-6 p-8 text-slate-800">
      <h1 className="text-2xl font-semibold">Share links</h1>
      <ul className="divide-y divide-slate-200 rounded-lg border border-slate-200">
        {links.map((link) => (
          <li key={link.path} className="group flex items-center gap-3 px-4 py-3 hover:bg-slate-50">
            <span className="grow font-medium">{link.name}</span>
            <button
              type="button"
              className="rounded px-2 py-1 text-sm text-indigo-600 transition hover:scale-110"
              onClick={() => navigator.clipboard.writeText(link.path).then(() => notify("Link copied"))}
            >
              Copy
            </button>
            <button
              type="button"
              className="invisible rounded px-2 py-1 text-sm text-red-600 group-hover:visible"
              onClick={() => setLinks(links.filter((other) => other !== link))}
            >
              Revoke
            </button>
          </li>
        ))}
      </ul>
      <form className="space-y-4" onSubmit={submit}>
        <label className="block">
          <span className="text-sm font-medium after:text-red-500 after:content-['*']">Home link</span>
          <input
            name="home"
            required
            className="mt-1 block w-full rounded-md border border-slate-300 px-3 py-2"
          />
        </label>
        <label className="flex cursor-pointer items-center gap-3">
          <input name="expire" type="checkbox" className="peer sr-only" />
          <span className="relative h-6 w-11 rounded-full bg-slate-300 transition peer-checked:bg-indigo-600 after:absolute after:top-0.5 after:left-0.5 after:size-5 after:rounded-full after:bg-white after:transition peer-checked:after:translate-x-5" />
          Links expire
        </label>
        <button type="submit" className="rounded-md bg-indigo-600 px-4 py-2 text-white hover:bg-indigo-500">
          Save
        </button>
      </form>
      {toast && (
        <div role="status" className="fixed right-4 bottom-4 rounded-md bg-slate-900 px-4 py-2 text-white">
          {toast}
        </div>
      )}
    </main>
  );
}

mount(<Links />);
