package shop;

public class Shipping {
    public static int cost(int total) {
        if (total > 50) {
            return 0;
        }
        return 5;
    }
}
