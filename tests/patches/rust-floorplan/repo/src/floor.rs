use crate::Polygon;

/// A room's outline, less openings such as stairwells.
#[derive(Debug, Clone)]
pub struct Floor {
    outline: Polygon,
    openings: Vec<Polygon>,
}

impl Floor {
    pub fn new(outline: Polygon) -> Self {
        Floor {
            outline,
            openings: Vec::new(),
        }
    }

    pub fn with_opening(mut self, opening: Polygon) -> Self {
        self.openings.push(opening);
        self
    }

    pub fn net_area(&self) -> f64 {
        let open: f64 = self.openings.iter().map(Polygon::area).sum();
        self.outline.area() - open
    }

    pub fn edging_length(&self) -> f64 {
        let inner: f64 = self.openings.iter().map(Polygon::perimeter).sum();
        self.outline.perimeter() + inner
    }
}

/// How many whole packs of boards cover the floor.
pub fn packs_needed(floor: &Floor, area_per_pack: f64) -> u32 {
    (floor.net_area() / area_per_pack).ceil() as u32
}
