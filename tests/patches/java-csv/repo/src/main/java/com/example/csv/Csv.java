package com.example.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Reads and writes single lines of delimited text. */
public final class Csv {
    private Csv() {}

    /** Splits a line into its fields. An empty line has none. */
    public static List<String> split(String line, char delimiter) {
        List<String> fields = new ArrayList<>();
        StringBuilder field = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i < line.length(); i++) {
            char c = line.charAt(i);
            if (quoted && line.startsWith("\"\"", i)) {
                field.append('"');
                i++;
            } else if (c == '"') {
                quoted = !quoted;
            } else if (c == delimiter && !quoted) {
                fields.add(field.toString());
                field.setLength(0);
            } else {
                field.append(c);
            }
        }
        if (quoted) {
            throw new IllegalArgumentException("unclosed quote in: " + line);
        }
        if (field.length() > 0) {
            fields.add(field.toString());
        }
        return fields;
    }

    /** Joins fields into a line, quoting those that need it. */
    public static String join(List<String> fields, char delimiter) {
        StringJoiner line = new StringJoiner(String.valueOf(delimiter));
        for (String field : fields) {
            boolean plain = field.indexOf(delimiter) < 0 && field.indexOf('"') < 0;
            line.add(plain ? field : '"' + field.replace("\"", "\"\"") + '"');
        }
        return line.toString();
    }
}
