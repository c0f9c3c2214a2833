/** A place is a stream with all that reads it, or a topology. Each has the stream that it reads as its `source`. */
export function liesIn(place, others): boolean {
  return place !== undefined && (others.includes(place) || liesIn(place.source, others));
}

/** Where an item that is in this stream has yet to count. With `only`, it may just be passing through. */
export function placesOf({ only }, stream) {
  return !only || liesIn(stream, only) ? [stream] : only.filter((place) => liesIn(place, [stream]));
}

export function countsIn(item, stream) {
  return placesOf(item, stream).includes(stream);
}
