package com.example.postage;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Prices in cents, by weight band. */
public final class Tariff {
    private static final int BULKY_FROM_CM = 100;
    private static final int BULKY_SURCHARGE = 800;

    private final TreeMap<Long, Integer> bands = new TreeMap<>();

    public static Tariff standard() {
        return new Tariff().band(2, 450).band(5, 690).band(10, 1050).band(20, 1790);
    }

    /** Adds a band for parcels of up to and including the given weight. */
    public Tariff band(long kilos, int cents) {
        if (bands.putIfAbsent(kilos, cents) != null) {
            throw new IllegalArgumentException("band for " + kilos + " kg exists");
        }
        return this;
    }

    public boolean accepts(Parcel parcel) {
        return bands.ceilingKey(parcel.billableKilos()) != null;
    }

    public int price(Parcel parcel) {
        Map.Entry<Long, Integer> band = bands.ceilingEntry(parcel.billableKilos());
        if (band == null) {
            throw new IllegalArgumentException("parcel is too heavy");
        }
        int surcharge = parcel.longestSide() >= BULKY_FROM_CM ? BULKY_SURCHARGE : 0;
        return band.getValue() + surcharge;
    }

    /** Prices a shipment. Three parcels or more get a tenth off. */
    public int priceAll(List<Parcel> parcels) {
        int total = parcels.stream().mapToInt(this::price).sum();
        return parcels.size() >= 3 ? total - total / 10 : total;
    }
}
