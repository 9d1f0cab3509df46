// `next dev` asks the package registry for its latest version, and has no setting against that.
globalThis.fetch = () => Promise.reject(new Error("The tests are offline"));
