'use strict';

const { parseQuery, formatQuery } = require('./query');

const PATTERN = /^(https?):\/\/([^/?#:]+)(?::(\d+))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/i;
const DEFAULT_PORTS = { http: 80, https: 443 };

/** Resolves dot segments and drops empty ones. */
function normalizePath(path) {
  const kept = [];
  for (const segment of path.split('/')) {
    if (segment === '..') kept.pop();
    else if (segment !== '' && segment !== '.') kept.push(segment);
  }
  const slash = kept.length > 0 && path.endsWith('/') ? '/' : '';
  return `/${kept.join('/')}${slash}`;
}

class Link {
  constructor(text) {
    const match = PATTERN.exec(text.trim());
    if (!match) throw new TypeError(`not a web address: ${text}`);
    const [, scheme, host, port, path, query = '', fragment = ''] = match;
    this.scheme = scheme.toLowerCase();
    this.host = host.toLowerCase();
    this.port = port ? Number(port) : DEFAULT_PORTS[this.scheme];
    this.path = normalizePath(path);
    this.params = parseQuery(query);
    this.fragment = fragment;
  }

  get(name) {
    const pair = this.params.find(([key]) => key === name);
    return pair ? pair[1] : null;
  }

  set(name, value) {
    this.params = this.params.filter(([key]) => key !== name);
    this.params.push([name, String(value)]);
    return this;
  }

  dropTracking() {
    this.params = this.params.filter(([key]) => !key.startsWith('utm_'));
    return this;
  }

  toString() {
    const port = this.port === DEFAULT_PORTS[this.scheme] ? '' : `:${this.port}`;
    const query = this.params.length > 0 ? `?${formatQuery(this.params)}` : '';
    const fragment = this.fragment ? `#${this.fragment}` : '';
    return `${this.scheme}://${this.host}${port}${this.path}${query}${fragment}`;
  }
}

module.exports = { Link, normalizePath };
