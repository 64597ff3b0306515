import type { Locator } from "@playwright/test";

/** What a person would miss on a card without scrolling: any of these words, an answer, or that something is clipped. */
export function outOfSight(card: Locator, words: string[]) {
  return card.evaluate((article, words) => {
    const within = (inner: DOMRect, outer: DOMRect) =>
      inner.top >= outer.top - 1 &&
      inner.bottom <= outer.bottom + 1 &&
      inner.left >= outer.left - 1 &&
      inner.right <= outer.right + 1;
    const isSeen = (box: DOMRect, holder: Element) => {
      for (let frame: Element | null = holder; frame; frame = frame.parentElement) {
        if (getComputedStyle(frame).overflowY !== "visible" && !within(box, frame.getBoundingClientRect()))
          return false;
      }
      const mark = holder.closest(".part > div")?.nextElementSibling?.getBoundingClientRect();
      const isCovered = mark !== undefined && box.bottom > mark.top + 2;
      return holder.checkVisibility() && !isCovered && within(box, new DOMRect(0, 0, innerWidth, innerHeight));
    };
    const shows = (word: string) => {
      const texts = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
      for (let text = texts.nextNode(); text; text = texts.nextNode()) {
        const at = text.textContent?.indexOf(word) ?? -1;
        if (at < 0 || !text.parentElement) continue;
        const range = new Range();
        range.setStart(text, at);
        range.setEnd(text, at + word.length);
        if (isSeen(range.getBoundingClientRect(), text.parentElement)) return true;
      }
      return false;
    };
    const all = (selector: string) => [...article.querySelectorAll(selector)];
    const overflows = (box: Element) => box.scrollHeight > box.clientHeight + 2;
    const controls = all(".card-answers button, .card-foot input, form > .row > button, .clipped");
    return [
      ...(controls.length === 0 ? ["any answer"] : []),
      ...words.filter((word) => !shows(word)),
      ...controls.filter((one) => !isSeen(one.getBoundingClientRect(), one)).map((one) => `button ${one.textContent}`),
      ...all(".card-gist, .part:not(:has(.clipped))")
        .filter(overflows)
        .map((box) => `the unmarked end of ${box.textContent?.slice(0, 30)}`),
    ];
  }, words);
}
