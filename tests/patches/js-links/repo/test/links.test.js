'use strict';

const test = require('node:test');
const assert = require('node:assert/strict');
const { Link, normalizePath, parseQuery, formatQuery } = require('..');

test('parseQuery keeps order and repeats', () => {
  assert.deepEqual(parseQuery('?a=1&b&a=x=y'), [['a', '1'], ['b', ''], ['a', 'x=y']]);
});

test('parseQuery decodes escapes', () => {
  assert.deepEqual(parseQuery('city=S%C3%A3o%20Paulo'), [['city', 'São Paulo']]);
});

test('parseQuery keeps a malformed escape', () => {
  assert.deepEqual(parseQuery('off=50%'), [['off', '50%']]);
});

test('formatQuery escapes separators', () => {
  assert.equal(formatQuery([['q', 'a&b']]), 'q=a%26b');
});

test('normalizePath', () => {
  for (const [path, expected] of [['', '/'], ['/a/./b//c', '/a/b/c'], ['/a/../../b/', '/b/']]) {
    assert.equal(normalizePath(path), expected);
  }
});

test('a default port is left out', () => {
  assert.equal(new Link('HTTPS://Example.com:443/a#top').toString(), 'https://example.com/a#top');
});

test('other schemes are refused', () => {
  assert.throws(() => new Link('ftp://example.com/'), TypeError);
});

test('parameters can be changed', () => {
  const link = new Link('http://example.com/?page=1&utm_source=mail');
  assert.equal(link.dropTracking().set('page', 2).toString(), 'http://example.com/?page=2');
});

test('get reads a submitted search form', () => {
  const link = new Link('https://example.com/search?q=red+shoes&page=3');
  assert.equal(link.get('q'), 'red shoes');
  assert.equal(link.get('sort'), null);
});
