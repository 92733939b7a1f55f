import "./table.css";

import type { ReactNode } from "react";

/** Each row starts with its name. */
export function Table({
  headings,
  rows,
  className = "",
}: {
  headings: string[];
  rows: [string, ...ReactNode[]][];
  className?: string;
}) {
  return (
    <div className={`card ${className}`}>
      <table className="table">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells], index) => (
            <tr key={index}>
              <th scope="row">{name}</th>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
