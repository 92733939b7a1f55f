pub type Point = (f64, f64);

pub fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

#[derive(Debug, PartialEq, Eq)]
pub struct TooFewCorners(pub usize);

/// A simple polygon. Its corners may be listed in either direction.
#[derive(Debug, Clone, PartialEq)]
pub struct Polygon {
    corners: Vec<Point>,
}

impl Polygon {
    pub fn new(corners: &[Point]) -> Result<Self, TooFewCorners> {
        if corners.len() < 3 {
            return Err(TooFewCorners(corners.len()));
        }
        Ok(Polygon {
            corners: corners.to_vec(),
        })
    }

    pub fn rectangle(x: f64, y: f64, width: f64, height: f64) -> Self {
        let (right, top) = (x + width, y + height);
        Polygon {
            corners: vec![(x, y), (right, y), (right, top), (x, top)],
        }
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> + '_ {
        let next = self.corners.iter().cycle().skip(1);
        self.corners.iter().copied().zip(next.copied())
    }

    fn shoelace(&self) -> f64 {
        self.edges().map(|(a, b)| a.0 * b.1 - b.0 * a.1).sum()
    }

    pub fn area(&self) -> f64 {
        self.shoelace() / 2.0
    }

    pub fn perimeter(&self) -> f64 {
        self.edges().map(|(a, b)| distance(a, b)).sum()
    }

    /// The centre of mass, where a room's label goes.
    pub fn centroid(&self) -> Point {
        let (mut x, mut y) = (0.0, 0.0);
        for (a, b) in self.edges() {
            let cross = a.0 * b.1 - b.0 * a.1;
            x += (a.0 + b.0) * cross;
            y += (a.1 + b.1) * cross;
        }
        let scale = 3.0 * self.shoelace();
        (x / scale, y / scale)
    }

    pub fn contains(&self, p: Point) -> bool {
        let crossings = self.edges().filter(|&(a, b)| {
            (a.1 > p.1) != (b.1 > p.1) && p.0 < a.0 + (p.1 - a.1) * (b.0 - a.0) / (b.1 - a.1)
        });
        crossings.count() % 2 == 1
    }
}
