package com.example.csv;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;

class CsvTest {
    @Test
    void splitsPlainFields() {
        assertEquals(List.of("a", "", "c"), Csv.split("a,,c", ','));
    }

    @Test
    void splitsQuotedFields() {
        assertEquals(List.of("a;b", "6\" nail"), Csv.split("\"a;b\";\"6\"\" nail\"", ';'));
    }

    @Test
    void emptyLineHasNoFields() {
        assertEquals(List.of(), Csv.split("", ','));
    }

    @Test
    void refusesUnclosedQuote() {
        assertThrows(IllegalArgumentException.class, () -> Csv.split("a,\"b", ','));
    }

    @Test
    void joinQuotesWhereNeeded() {
        assertEquals("a,\"b,c\"", Csv.join(List.of("a", "b,c"), ','));
    }
}
