package com.example.postage;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the weights that scales print. */
public final class Weights {
    private static final Pattern WEIGHT = Pattern.compile("(\\d+) ?g|(\\d+(?:\\.\\d{1,3})?) ?kg");

    private Weights() {}

    /** Turns text such as "750 g" or "1.2kg" into grams. */
    public static int parseGrams(String text) {
        Matcher match = WEIGHT.matcher(text.strip());
        if (!match.matches()) {
            throw new IllegalArgumentException("not a weight: " + text);
        }
        if (match.group(1) != null) {
            return Integer.parseInt(match.group(1));
        }
        return new BigDecimal(match.group(2)).movePointRight(3).intValueExact();
    }
}
