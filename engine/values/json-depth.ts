const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g;

/** Looks at the text, since parsers and all that later walks a value would run out of stack. */
export function nestsDeeperThan(text: string, limit: number): boolean {
  if (text.length <= 2 * limit || !opensMoreThan(text, limit)) {
    return false;
  }
  let depth = 0;
  for (const [token] of text.matchAll(STRING_OR_BRACKET)) {
    if (token === '}' || token === ']') {
      depth--;
    } else if ((token === '{' || token === '[') && ++depth > limit) {
      return true;
    }
  }
  return false;
}

/** A quick count that spares nearly every text the closer look. */
function opensMoreThan(text: string, limit: number): boolean {
  let count = 0;
  for (let at = text.indexOf('{'); at >= 0 && count <= limit; at = text.indexOf('{', at + 1)) {
    count++;
  }
  for (let at = text.indexOf('['); at >= 0 && count <= limit; at = text.indexOf('[', at + 1)) {
    count++;
  }
  return count > limit;
}
