package com.example.csv;

import java.util.ArrayList;
import java.util.List;

/** Rows of text under a header line. */
public final class Sheet {
    private final List<String> header;
    private final List<List<String>> rows = new ArrayList<>();

    private Sheet(List<String> header) {
        this.header = header;
    }

    public static Sheet parse(String text, char delimiter) {
        List<String> lines = text.lines().filter(line -> !line.isEmpty()).toList();
        if (lines.isEmpty()) {
            throw new IllegalArgumentException("no header line");
        }
        Sheet sheet = new Sheet(Csv.split(lines.get(0), delimiter));
        for (String line : lines.subList(1, lines.size())) {
            List<String> row = Csv.split(line, delimiter);
            if (row.size() > sheet.header.size()) {
                throw new IllegalArgumentException("too many fields in: " + line);
            }
            sheet.rows.add(row);
        }
        return sheet;
    }

    public int size() {
        return rows.size();
    }

    public String get(int row, String column) {
        int index = header.indexOf(column);
        if (index < 0) {
            throw new IllegalArgumentException("no column named " + column);
        }
        return rows.get(row).get(index);
    }

    public List<String> column(String name) {
        List<String> values = new ArrayList<>();
        for (int row = 0; row < size(); row++) {
            values.add(get(row, name));
        }
        return values;
    }
}
