/** @type {import("next").NextConfig} */
export default {
  // The tests run a copy of this folder, whose node_modules is a link to somewhere else.
  turbopack: { root: "/" },
  agentRules: false,
  experimental: { agentUpgrade: false },
};
