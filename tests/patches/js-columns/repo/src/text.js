/** Pads text with spaces to the given width. */
export function pad(text, width, align = 'left') {
  const gap = Math.max(0, width - text.length);
  switch (align) {
    case 'left':
      return text + ' '.repeat(gap);
    case 'right':
      return ' '.repeat(gap) + text;
    case 'center': {
      const before = Math.floor(gap / 2);
      return ' '.repeat(before) + text + ' '.repeat(gap - before);
    }
    default:
      throw new RangeError(`unknown alignment: ${align}`);
  }
}

/** Shortens text that is longer than width, and ends it with the marker. */
export function truncate(text, width, marker = '...') {
  if (text.length <= width) return text;
  if (width <= marker.length) return marker.slice(0, width);
  return text.slice(0, width) + marker;
}

/** Breaks text at spaces. A word longer than width gets its own line. */
export function wrap(text, width) {
  const lines = [];
  let line = '';
  for (const word of text.split(/\s+/).filter(Boolean)) {
    if (line === '') {
      line = word;
    } else if (line.length + 1 + word.length <= width) {
      line += ` ${word}`;
    } else {
      lines.push(line);
      line = word;
    }
  }
  if (line !== '') lines.push(line);
  return lines;
}
