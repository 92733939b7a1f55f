import { describe, it } from 'node:test';
import assert from 'node:assert/strict';
import { pad, truncate, wrap } from '../src/text.js';

describe('pad', () => {
  for (const [align, expected] of [['left', 'ab   '], ['right', '   ab'], ['center', ' ab  ']]) {
    it(`aligns ${align}`, () => {
      assert.equal(pad('ab', 5, align), expected);
    });
  }
});

describe('truncate', () => {
  it('leaves short text alone', () => {
    assert.equal(truncate('short', 20), 'short');
  });

  it('shortens long text', () => {
    assert.equal(truncate('internationalisation', 10), 'interna...');
  });

  it('copes with a very small width', () => {
    assert.equal(truncate('abcdef', 2), '..');
  });
});

describe('wrap', () => {
  it('breaks at spaces', () => {
    assert.deepEqual(wrap('one two  three four', 9), ['one two', 'three', 'four']);
  });
});
