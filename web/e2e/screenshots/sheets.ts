import type { Browser } from "@playwright/test";
import type { SIZES } from "../support/user";

const SHEETS = { desktop: { columns: 3, rows: 3, width: 660 }, phone: { columns: 6, rows: 3, width: 300 } };

/** Tiles pictures, so that many can be looked over at once. */
export async function contactSheets(browser: Browser, pictures: Buffer[], size: keyof typeof SIZES, path: string) {
  const { columns, rows, width } = SHEETS[size];
  const sheet = await browser.newPage();
  for (let number = 1; pictures.length > 0; number++) {
    const images = pictures
      .splice(0, columns * rows)
      .map((picture) => `<img width=${width} src="data:image/png;base64,${picture.toString("base64")}">`);
    const grid = `display:inline-grid;grid-template-columns:repeat(${columns},auto);gap:6px;background:#888`;
    await sheet.setContent(`<div style="${grid}">${images.join("")}</div>`);
    await sheet.locator("div").screenshot({ path: `${path}-${number}.png` });
  }
  await sheet.close();
}
