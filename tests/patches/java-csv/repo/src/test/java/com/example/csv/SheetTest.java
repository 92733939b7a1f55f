package com.example.csv;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;

class SheetTest {
    @Test
    void readsCellsByName() {
        Sheet sheet = Sheet.parse("sku,qty\nA1,4\n\nB2,9\n", ',');
        assertEquals(2, sheet.size());
        assertEquals("9", sheet.get(1, "qty"));
    }

    @Test
    void refusesUnknownColumn() {
        Sheet sheet = Sheet.parse("sku\nA1", ',');
        assertThrows(IllegalArgumentException.class, () -> sheet.get(0, "qty"));
    }

    @Test
    void refusesLongRow() {
        assertThrows(IllegalArgumentException.class, () -> Sheet.parse("sku\nA1,4", ','));
    }

    @Test
    void readsOptionalLastColumn() {
        Sheet sheet = Sheet.parse("sku,qty,note\nA1,4,fragile\nB2,9,\n", ',');
        assertEquals(List.of("fragile", ""), sheet.column("note"));
    }
}
