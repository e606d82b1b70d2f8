//! A consistent-hash ring that places keys as the common PHP recipe does.
//!
//! The keys of a node that is down are not moved to its neighbour: on its return it would serve
//! values that had been replaced meanwhile.

use std::collections::BTreeMap;

use crate::remote::Node;

const POINTS_PER_NODE: usize = 100;

pub struct Ring {
    pub nodes: Vec<Node>,
    /// Hashes in order, each with its node's position.
    points: Vec<(u32, usize)>,
}

impl Ring {
    pub fn new(names: &[String], nodes: Vec<Node>) -> Self {
        // Of two equal hashes the later wins, as in a PHP array.
        let mut points = BTreeMap::new();
        for (position, name) in names.iter().enumerate() {
            for point in 0..POINTS_PER_NODE {
                points.insert(crc32fast::hash(format!("{name}#{point}").as_bytes()), position);
            }
        }
        Self { nodes, points: points.into_iter().collect() }
    }

    pub fn position_of(&self, key: &[u8]) -> usize {
        let hash = crc32fast::hash(key);
        let at_or_after = self.points.partition_point(|&(point, _)| point < hash);
        self.points.get(at_or_after).unwrap_or(&self.points[0]).1
    }
}

/// `key` and `suffix`, then four bytes that give it `key`'s hash, and so its node on any ring.
pub fn sibling(key: &[u8], suffix: &[u8]) -> Vec<u8> {
    /// CRC-32, lowest bit first.
    const POLYNOMIAL: u32 = 0xEDB8_8320;
    let step_back = |crc: u32, _| if crc >> 31 == 0 { crc << 1 } else { ((crc ^ POLYNOMIAL) << 1) | 1 };
    let mut sibling = [key, suffix].concat();
    let correction = !crc32fast::hash(&sibling) ^ (0..32).fold(!crc32fast::hash(key), step_back);
    sibling.extend(correction.to_le_bytes());
    sibling
}
