'use strict';

const { Link, normalizePath } = require('./lib/link');
const { parseQuery, formatQuery } = require('./lib/query');

module.exports = { Link, normalizePath, parseQuery, formatQuery };
