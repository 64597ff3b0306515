import { gzipSync } from "node:zlib";
import type { Plugin } from "vite";

const kilobytes = (bytes: number) => `${(bytes / 1000).toFixed(1)} kB`;

/** Fails the build if a first visit could fetch more than this, gzipped: every built file, with one language. */
export function firstLoadBudget(mostBytes: number): Plugin {
  return {
    name: "first-load-budget",
    writeBundle(_, bundle) {
      let [shared, language] = [0, 0];
      for (const file of Object.values(bundle)) {
        const bytes = gzipSync(file.type === "chunk" ? file.code : file.source).length;
        const isLanguage = file.type === "chunk" && /\/strings\/\w+\/index\.ts$/.test(file.facadeModuleId ?? "");
        if (isLanguage) language = Math.max(language, bytes);
        else shared += bytes;
      }
      const report = `The first load is ${kilobytes(shared + language)} gzipped, of ${kilobytes(mostBytes)} allowed.`;
      if (shared + language > mostBytes) this.error(`${report} Remove or replace what made it grow.`);
      this.info(report);
    },
  };
}
