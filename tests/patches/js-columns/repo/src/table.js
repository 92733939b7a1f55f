import { pad, truncate } from './text.js';

export class Table {
  #columns;
  #marker;
  #rows = [];

  /** Each column is { title, align, maxWidth }. Only title is required. */
  constructor(columns, { marker = '...' } = {}) {
    if (columns.length === 0) throw new RangeError('a table needs a column');
    this.#columns = columns;
    this.#marker = marker;
  }

  get size() {
    return this.#rows.length;
  }

  add(...cells) {
    if (cells.length !== this.#columns.length) {
      throw new RangeError(`expected ${this.#columns.length} cells, got ${cells.length}`);
    }
    this.#rows.push(cells.map((cell) => String(cell ?? '')));
    return this;
  }

  render() {
    const grid = [this.#columns.map((column) => column.title), ...this.#rows].map((row) =>
      row.map((cell, i) => truncate(cell, this.#columns[i].maxWidth ?? Infinity, this.#marker)),
    );
    const widths = this.#columns.map((_, i) => Math.max(...grid.map((row) => row[i].length)));
    const lines = grid.map((row) =>
      row.map((cell, i) => pad(cell, widths[i], this.#columns[i].align)).join('  ').trimEnd(),
    );
    lines.splice(1, 0, widths.map((width) => '-'.repeat(width)).join('  '));
    return lines.join('\n');
  }
}
