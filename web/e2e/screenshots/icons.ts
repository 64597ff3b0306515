import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../support/daemon";
import { test } from "../support/test";

/** A system that cuts its own shape gets a full square, with the mark inside the part that is never cut. */
const ICONS = [
  { name: "icon-192", size: 192, square: false },
  { name: "icon-512", size: 512, square: false },
  { name: "icon-maskable", size: 512, square: true },
  { name: "apple-touch-icon", size: 180, square: true },
];

test("the installed page's icons, from icon.svg", async ({ page }) => {
  const folder = join(checkout, "web/public");
  const svg = readFileSync(join(folder, "icon.svg"), "utf8");
  const fill = /fill="(#\w+)"/.exec(svg)?.[1];
  for (const { name, size, square } of ICONS) {
    await page.setViewportSize({ width: size, height: size });
    await page.setContent(
      `<body style="margin:0;display:grid;${square ? `padding:6%;background:${fill}` : ""}">${svg}`,
    );
    await page.screenshot({ path: join(folder, `${name}.png`), omitBackground: true });
  }
});
