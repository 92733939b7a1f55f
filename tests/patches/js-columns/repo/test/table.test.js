import { test } from 'node:test';
import assert from 'node:assert/strict';
import { Table } from '../src/index.js';

test('renders aligned columns', () => {
  const table = new Table([{ title: 'Item' }, { title: 'Qty', align: 'right' }]);
  table.add('Bolts', 12).add('Nuts', 7);
  assert.equal(table.render(), 'Item   Qty\n-----  ---\nBolts   12\nNuts     7');
});

test('refuses a row of the wrong length', () => {
  assert.throws(() => new Table([{ title: 'A' }]).add(1, 2), RangeError);
});

test('keeps a column within maxWidth', () => {
  const table = new Table([{ title: 'File', maxWidth: 8 }]).add('quarterly-report.pdf');
  assert.equal(table.render(), 'File\n--------\nquart...');
});
