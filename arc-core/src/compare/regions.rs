//! From changed pixels to a few boxes around them.

use serde::{Deserialize, Serialize};

use super::size::Size;

const MAX_REGIONS: usize = 20;
/// Changes in cells of this size that touch are one region, so the words of a line stay together.
const CELL: u32 = 16;

/// A box in an image, in pixels from its top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Region {
    /// Its left edge.
    pub x: u32,
    /// Its top edge.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

impl Region {
    /// The parts of an image that lie to the right of `shared` and below it.
    pub(super) fn beyond(shared: Size, whole: Size) -> impl Iterator<Item = Self> {
        let right = Self { x: shared.width, y: 0, width: whole.width - shared.width, height: shared.height };
        let below = Self { x: 0, y: shared.height, width: whole.width, height: whole.height - shared.height };
        [right, below].into_iter().filter(|part| part.area() > 0)
    }

    pub(super) fn area(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.width).max(other.x + other.width);
        let bottom = (self.y + self.height).max(other.y + other.height);
        Self { x, y, width: right - x, height: bottom - y }
    }
}

/// The box around the changed pixels of each cell.
pub(super) struct Grid {
    columns: usize,
    cells: Vec<Option<Region>>,
}

impl Grid {
    pub(super) fn new(size: Size) -> Self {
        let columns = size.width.div_ceil(CELL) as usize;
        Self { columns, cells: vec![None; columns * size.height.div_ceil(CELL) as usize] }
    }

    pub(super) fn mark(&mut self, x: u32, y: u32) {
        self.add((x / CELL) as usize, (y / CELL) as usize, Region { x, y, width: 1, height: 1 });
    }

    /// The changed parts with `others`, from the top. Cells grow until there are few enough.
    pub(super) fn regions(mut self, others: Vec<Region>) -> Vec<Region> {
        loop {
            let mut found = self.connected();
            if found.len() + others.len() <= MAX_REGIONS {
                found.extend(others);
                found.sort_by_key(|region| (region.y, region.x));
                return found;
            }
            self = self.coarser();
        }
    }

    fn add(&mut self, column: usize, row: usize, region: Region) {
        let cell = &mut self.cells[row * self.columns + column];
        *cell = Some(cell.map_or(region, |held| held.union(region)));
    }

    fn rows(&self) -> usize {
        self.cells.len() / self.columns
    }

    fn coarser(&self) -> Self {
        let columns = self.columns.div_ceil(2);
        let mut coarser = Self { columns, cells: vec![None; columns * self.rows().div_ceil(2)] };
        for (index, region) in
            self.cells.iter().enumerate().filter_map(|(index, cell)| Some((index, (*cell)?)))
        {
            coarser.add(index % self.columns / 2, index / self.columns / 2, region);
        }
        coarser
    }

    fn connected(&self) -> Vec<Region> {
        let (mut left, mut found) = (self.cells.clone(), Vec::new());
        for start in 0..left.len() {
            let Some(mut region) = left[start].take() else { continue };
            let mut queue = vec![start];
            while let Some(index) = queue.pop() {
                let (column, row) = (index % self.columns, index / self.columns);
                for row in row.saturating_sub(1)..self.rows().min(row + 2) {
                    for column in column.saturating_sub(1)..self.columns.min(column + 2) {
                        let near = row * self.columns + column;
                        if let Some(part) = left[near].take() {
                            region = region.union(part);
                            queue.push(near);
                        }
                    }
                }
            }
            found.push(region);
        }
        found
    }
}

/// Reads "120x18 at 40,300".
impl std::fmt::Display for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{} at {},{}", self.width, self.height, self.x, self.y)
    }
}
