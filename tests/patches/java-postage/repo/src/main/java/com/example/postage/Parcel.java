package com.example.postage;

/** A box with its weight in grams and its sides in centimetres. */
public record Parcel(int grams, int length, int width, int height) {
    private static final int CUBIC_CM_PER_GRAM = 5;

    public Parcel {
        if (grams <= 0 || length <= 0 || width <= 0 || height <= 0) {
            throw new IllegalArgumentException("weight and sides must be positive");
        }
    }

    public int longestSide() {
        return Math.max(length, Math.max(width, height));
    }

    /** The weight that carriers assume for a box of this size. */
    public long volumetricGrams() {
        return (long) length * width * height / CUBIC_CM_PER_GRAM;
    }

    /** The greater of real and volumetric weight, in started kilograms. */
    public long billableKilos() {
        long billable = Math.max(grams, volumetricGrams());
        return billable / 1000;
    }
}
