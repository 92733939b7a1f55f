package com.example.postage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostageTest {
    private final Tariff tariff = Tariff.standard();

    private static Parcel box(int grams) {
        return new Parcel(grams, 20, 10, 10);
    }

    @ParameterizedTest
    @CsvSource({"750 g, 750", "1.2kg, 1200"})
    void parsesWeights(String text, int grams) {
        assertEquals(grams, Weights.parseGrams(text));
    }

    @ParameterizedTest
    @CsvSource({"800, 450", "2600, 690", "4200, 690", "7500, 1050", "15000, 1790"})
    void pricesByBand(int grams, int cents) {
        assertEquals(cents, tariff.price(box(grams)));
    }

    @Test
    void largeLightBoxIsPricedByVolume() {
        assertEquals(1790, tariff.price(new Parcel(900, 50, 40, 30)));
    }

    @Test
    void longBoxCostsExtra() {
        assertEquals(1250, tariff.price(new Parcel(700, 120, 5, 5)));
    }

    @Test
    void threeParcelsGetADiscount() {
        assertEquals(1215, tariff.priceAll(List.of(box(500), box(600), box(700))));
    }

    @Test
    void refusesWeightlessParcel() {
        assertThrows(IllegalArgumentException.class, () -> box(0));
    }

    @Test
    void refusesParcelOverTheTopBand() {
        assertThrows(IllegalArgumentException.class, () -> tariff.price(box(20_750)));
    }
}
