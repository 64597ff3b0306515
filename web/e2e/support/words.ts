/** Matches recognised words, whatever case and punctuation the recogniser gave them. */
export function words(phrase: string) {
  return new RegExp(phrase.split(" ").join("\\W+"), "i");
}
