package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ShippingTest {
    @Test
    public void smallOrdersPay() {
        assertEquals(5, Shipping.cost(49));
    }

    @Test
    public void freeFromTheThreshold() {
        assertEquals(0, Shipping.cost(50));
    }

    @Test
    public void largeOrdersShipFree() {
        assertEquals(0, Shipping.cost(51));
    }
}
