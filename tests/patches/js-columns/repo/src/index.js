export { pad, truncate, wrap } from './text.js';
export { Table } from './table.js';
