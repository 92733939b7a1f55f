'use strict';

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    // Keep malformed escapes as they were written.
    return text;
  }
}

/** Reads a form-encoded query string into [name, value] pairs. */
function parseQuery(query) {
  const pairs = [];
  for (const part of query.replace(/^\?/, '').split('&')) {
    if (part === '') continue;
    const at = part.indexOf('=');
    const name = at < 0 ? part : part.slice(0, at);
    const value = at < 0 ? '' : part.slice(at + 1);
    pairs.push([decode(name), decode(value)]);
  }
  return pairs;
}

function formatQuery(pairs) {
  return pairs
    .map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`)
    .join('&');
}

module.exports = { parseQuery, formatQuery };
