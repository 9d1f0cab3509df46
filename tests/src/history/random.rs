use fastrand::Rng;

use super::{Files, Script};

/// Words that turn up in many lines.
pub const WORDS: [&str; 6] = ["launch", "budget", "café", "a.b*c", "review", "draft"];

const FOLDERS: [&str; 6] = ["", "docs/", "docs/deep/", "docs-old/", "día uno/", "docs/.private/"];

/// What a random history may have.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub commits: usize,
    /// Branches, merges of two or three, and clocks that stall or run backwards.
    pub merges: bool,
    pub renames: bool,
}

/// No name is used twice and no two files are alike, so that Git's answers are the right ones.
pub fn random_history(seed: u64, shape: Shape) -> Script {
    let mut author = Author { rng: Rng::with_seed(seed), serial: 0, renames: shape.renames };
    let mut script = Script::default();
    let mut tips = vec![script.commit("Start", |files| author.add(files))];
    for number in 1..shape.commits {
        author.rng.shuffle(&mut tips);
        if shape.merges && author.rng.u8(..4) == 0 {
            script.clock_error -= author.rng.choice([1, 1, 1, 9]).unwrap();
        }
        let (message, roll) = (format!("Change {number}\n\nWith a body."), author.rng.u8(..10));
        if roll < 2 && tips.len() > 1 {
            let parents: Vec<_> = tips.drain(..author.rng.usize(2..=tips.len().min(3))).collect();
            let others: Vec<_> = parents[1..].iter().map(|&other| script.files(other).clone()).collect();
            tips.push(script.commit_on(&parents, &message, |files| author.merge(files, &others)));
        } else {
            let tip = script.commit_on(&tips[..1], &message, |files| author.change(files));
            if shape.merges && roll > 6 { tips.push(tip) } else { tips[0] = tip }
        }
    }
    let others: Vec<_> = tips[1..].iter().map(|&other| script.files(other).clone()).collect();
    script.commit_on(&tips, "Finish", |files| author.merge(files, &others));
    script
}

struct Author {
    rng: Rng,
    serial: usize,
    renames: bool,
}

impl Author {
    fn change<'a>(&mut self, files: &'a mut Files) -> &'a mut Files {
        for _ in 0..self.rng.usize(..4) {
            let path = self.rng.choice(files.0.keys()).cloned();
            match (self.rng.u8(..12), path) {
                (0..3, _) | (_, None) => self.add(files),
                (3, Some(path)) => files.remove(&path),
                (4, Some(path)) => files.with_mode(&path, "100755", files.0[&path].1.clone()),
                (5, Some(path)) if self.renames => files.rename(&path, &self.name()),
                (6, Some(path)) if self.renames => self.edit(files, &path).rename(&path, &self.name()),
                (_, Some(path)) => self.edit(files, &path),
            };
        }
        files
    }

    /// Keeps this side, takes another, or mixes them.
    fn merge<'a>(&mut self, files: &'a mut Files, others: &[Files]) -> &'a mut Files {
        match (self.rng.u8(..5), others.last()) {
            (0, _) => {}
            (1, Some(other)) => *files = other.clone(),
            _ => {
                let theirs = others.iter().flat_map(|other| other.0.clone());
                files.0.extend(theirs.filter(|_| self.rng.bool()));
            }
        }
        files
    }

    fn add<'a>(&mut self, files: &'a mut Files) -> &'a mut Files {
        let text: String = (0..self.rng.usize(20..40)).map(|_| self.line()).collect();
        files.put(&self.name(), if self.rng.u8(..5) == 0 { text.trim_end() } else { &text })
    }

    fn edit<'a>(&mut self, files: &'a mut Files, path: &str) -> &'a mut Files {
        let content = &mut files.0.get_mut(path).unwrap().1;
        let mut lines: Vec<_> = content.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
        for _ in 0..self.rng.usize(1..3) {
            let at = self.rng.usize(..lines.len());
            match self.rng.u8(..4) {
                0 if lines.len() > 15 => drop(lines.remove(at)),
                1 => lines.insert(at, b"\n".into()),
                2 => lines.insert(at, self.line().into()),
                _ => lines[at] = self.line().into(),
            }
        }
        *content = lines.concat();
        files
    }

    fn name(&mut self) -> String {
        self.serial += 1;
        let ending = self.rng.choice(["md", "md", "md", "md", "MD", "mdx", "markdown", "txt"]).unwrap();
        format!("{}note {}.{ending}", self.rng.choice(FOLDERS).unwrap(), self.serial)
    }

    fn line(&mut self) -> String {
        self.serial += 1;
        format!("Item {} is the {}\n", self.serial, self.rng.choice(WORDS).unwrap())
    }
}
