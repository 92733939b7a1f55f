import { defineConfig } from "vite";

export default defineConfig({
  clearScreen: false,
  server: { port: 1420, strictPort: true, fs: { allow: [".", "../icons"] } },
  build: {
    // The content security policy refuses data: URLs.
    assetsInlineLimit: 0,
    // The bundle is read from the binary, not from a network.
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: {
      // Libraries carry "use client" for servers that render React; there is none here.
      onLog: (level, log, print) => {
        if (log.code !== "MODULE_LEVEL_DIRECTIVE") print(level, log);
      },
    },
  },
});
