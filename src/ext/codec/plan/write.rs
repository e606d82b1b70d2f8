//! From the text of PHP's serializer to a plan in MessagePack.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use hashbrown::HashTable;
use rmp::encode::{self, ByteBuf};
use xxhash_rust::xxh3::xxh3_64;

use super::layout::{Description, Layout};
use super::tree::Tree;
use super::{ARRAY, CONSTANT, EMPTY, FALSE, NULL, OBJECT, OPERAND_SHIFT, REPEAT, TEXT, TRUE, VARIES};
use crate::error::Result;
use crate::ext::codec::classes::{self, Autoload, FillMode};
use crate::ext::codec::outline::{ClassUse, outline};
use crate::ext::codec::pack::write_string;
use crate::ext::codec::text::{TextToken, parse};
use crate::ext::zend::{StackRoom, int_spelled_by};

/// Appends the plan for `text`, whose classes are loaded.
pub fn write(text: &[u8], room: &StackRoom, out: &mut Vec<u8>) -> Result<()> {
    let plan = Tree::parse(text).and_then(|tree| Planner::plan(&tree));
    plan.map_or_else(|| plan_with_text(text, room), Ok).map(|plan| plan.finish(out))
}

/// For what only `unserialize` can build: the text, and the shapes of its classes.
fn plan_with_text(text: &[u8], room: &StackRoom) -> Result<Plan> {
    let mut plan = Plan::default();
    for (name, used) in outline(text, room)?.unwrap_or_default() {
        if matches!(used, ClassUse::Properties | ClassUse::Custom)
            && let Some(class) = classes::find(name, Autoload::No)
        {
            let mut description = Vec::new();
            Description::begin(FillMode::Text, class, name, &mut description);
            plan.layout(&description, &[]);
        }
    }
    let text = plan.constant(|out| write_string(text, out));
    plan.operation(TEXT, text);
    Ok(plan)
}

#[derive(Default)]
struct Plan {
    layouts: u32,
    /// All but its first word, which is the number of layouts.
    code: Vec<u32>,
    /// Writing to a `ByteBuf` cannot fail, so the results of `rmp` are dropped.
    constants: ByteBuf,
    count: u32,
    /// The constants that an equal one may stand for: hash, bytes and number.
    shared: HashTable<(u64, Range<usize>, u32)>,
}

impl Plan {
    fn operation(&mut self, operation: u32, operand: u32) {
        self.code.push(operand << OPERAND_SHIFT | operation);
    }

    fn layout(&mut self, description: &[u8], columns: &[u32]) {
        let (id, constant) = (xxh3_64(description), self.constant(|out| write_string(description, out)));
        self.layouts += 1;
        self.code.extend([id as u32, (id >> 32) as u32, constant, columns.len() as u32]);
        self.code.extend(columns);
    }

    fn constant(&mut self, write: impl FnOnce(&mut ByteBuf)) -> u32 {
        write(&mut self.constants);
        self.count += 1;
        self.count - 1
    }

    fn shared_constant(&mut self, write: impl FnOnce(&mut ByteBuf)) -> u32 {
        let start = self.constants.as_slice().len();
        let number = self.constant(write);
        let all = self.constants.as_mut_vec();
        let hash = xxh3_64(&all[start..]);
        if let Some(&(.., earlier)) =
            self.shared.find(hash, |(_, range, _)| all[range.clone()] == all[start..])
        {
            all.truncate(start);
            self.count = number;
            return earlier;
        }
        self.shared.insert_unique(hash, (hash, start..all.len(), number), |(hash, ..)| *hash);
        number
    }

    fn finish(mut self, out: &mut Vec<u8>) {
        let code: Vec<u8> =
            [self.layouts].iter().chain(&self.code).flat_map(|word| word.to_le_bytes()).collect();
        self.constant(|out| write_string(&code, out));
        _ = encode::write_array_len(out, self.count);
        out.extend_from_slice(self.constants.as_slice());
    }
}

/// The objects of one class that have the same properties, or one case of an enum.
struct ObjectGroup {
    description: Vec<u8>,
    mode: FillMode,
    /// For each property, the node of a plain value that all of them have there.
    columns: Vec<Option<usize>>,
}

struct Planner<'a> {
    tree: &'a Tree<'a>,
    groups: Vec<ObjectGroup>,
    /// By node: the group, and how many objects come before it.
    objects: HashMap<usize, (usize, u32)>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    /// `None` if an object has a property or a state that a plan cannot fill in.
    fn plan(tree: &'a Tree<'a>) -> Option<Plan> {
        let mut planner = Self { tree, groups: Vec::new(), objects: HashMap::new(), plan: Plan::default() };
        planner.group_objects()?;
        let plan = &mut planner.plan;
        for group in &planner.groups {
            let mut constant = |node: usize| match tree.nodes[node].token {
                TextToken::Null => NULL,
                TextToken::Bool(false) => FALSE,
                TextToken::Bool(true) => TRUE,
                TextToken::Array(0) => EMPTY,
                _ => plan.shared_constant(|out| write_plain(tree, node, out)),
            };
            let columns: Vec<u32> =
                group.columns.iter().map(|node| node.map_or(VARIES, &mut constant)).collect();
            plan.layout(&group.description, &columns);
        }
        planner.value(0);
        Some(planner.plan)
    }

    fn group_objects(&mut self) -> Option<()> {
        let (tree, mut earlier) = (self.tree, 0);
        let (mut known_classes, mut known_groups, mut description) =
            (HashMap::new(), HashMap::new(), Vec::new());
        for (node, token) in tree.nodes.iter().map(|node| node.token).enumerate() {
            let (TextToken::Object(name, _) | TextToken::Case(name, _)) = token else { continue };
            let known = known_classes.entry(name).or_insert_with(|| {
                let (class, mut start) = (classes::find(name, Autoload::No)?, Vec::new());
                Description::begin(FillMode::of(class), class, name, &mut start);
                Some((class, FillMode::of(class), start))
            });
            let &(class, mode, ref start) = known.as_ref()?;
            description.clone_from(start);
            let properties = tree.members(node).filter(|_| mode == FillMode::Slots);
            match (mode, token) {
                (FillMode::Case, TextToken::Case(_, case)) => Description::push_name(case, &mut description),
                (FillMode::Case | FillMode::Text, _) | (_, TextToken::Case(..)) => return None,
                _ => {}
            }
            for (key, _) in properties.clone() {
                let TextToken::String(name) = tree.nodes[key].token else { return None };
                Description::push_name(name, &mut description);
            }
            let group = known_groups.get(&description).copied().or_else(|| {
                Layout::fit(Description::parse(&description)?, class)?;
                let columns = properties.clone().map(|(_, value)| Some(value)).collect();
                known_groups.insert(description.clone(), self.groups.len());
                self.groups.push(ObjectGroup { description: description.clone(), mode, columns });
                Some(self.groups.len() - 1)
            })?;
            for (column, (_, value)) in self.groups[group].columns.iter_mut().zip(properties) {
                let value = &tree.nodes[value];
                *column = column.filter(|first| value.is_plain && value.text == tree.nodes[*first].text);
            }
            self.objects.insert(node, (group, earlier));
            earlier += u32::from(mode != FillMode::Case);
        }
        Some(())
    }

    fn value(&mut self, node: usize) {
        let tree = self.tree;
        match tree.nodes[node].token {
            TextToken::Repeat(earlier) => self.plan.operation(REPEAT, self.objects[&earlier].1),
            TextToken::Object(..) | TextToken::Case(..) => self.object(node),
            TextToken::Array(_) => self.array(node),
            _ => {
                let constant = self.plan.shared_constant(|out| write_plain(tree, node, out));
                self.plan.operation(CONSTANT, constant);
            }
        }
    }

    fn object(&mut self, node: usize) {
        let (group, _) = self.objects[&node];
        self.plan.operation(OBJECT, group as u32);
        match self.groups[group].mode {
            FillMode::Slots => {
                for (column, (_, value)) in self.tree.members(node).enumerate() {
                    if self.groups[group].columns[column].is_none() {
                        self.value(value);
                    }
                }
            }
            FillMode::Table | FillMode::Data => self.array(node),
            FillMode::Case | FillMode::Text => {}
        }
    }

    /// The members of an array or an object, as an array.
    fn array(&mut self, node: usize) {
        let tree = self.tree;
        let template = self.plan.shared_constant(|out| write_members(tree, node, out));
        let holes = tree.members(node).zip(0..).filter(|((_, value), _)| !tree.nodes[*value].is_plain);
        match holes.clone().count() {
            0 => self.plan.operation(CONSTANT, template),
            count => {
                self.plan.operation(ARRAY, template);
                self.plan.code.push(count as u32);
            }
        }
        for ((_, value), position) in holes {
            self.plan.code.push(position);
            self.value(value);
        }
    }
}

/// Null for a node that is not plain.
fn write_plain(tree: &Tree, node: usize, out: &mut ByteBuf) {
    match tree.nodes[node].token {
        TextToken::Bool(truth) => _ = encode::write_bool(out, truth),
        TextToken::Int(number) => _ = encode::write_sint(out, number),
        TextToken::Float(number) => _ = encode::write_f64(out, parse(number).expect("PHP wrote a float")),
        TextToken::String(bytes) => write_string(bytes, out),
        TextToken::Array(_) if tree.nodes[node].is_plain => write_members(tree, node, out),
        _ => _ = encode::write_nil(out),
    }
}

fn write_members(tree: &Tree, node: usize, out: &mut ByteBuf) {
    // The name of a property may spell an int, which an array's key may not.
    let int_key = |key: usize| match tree.nodes[key].token {
        TextToken::Int(number) => Some(number),
        TextToken::String(name) => int_spelled_by(name),
        _ => None,
    };
    let (members, count) = (tree.members(node), tree.members(node).count() as u32);
    let is_list = members.clone().zip(0..).all(|((key, _), position)| int_key(key) == Some(position));
    _ = if is_list { encode::write_array_len(out, count) } else { encode::write_map_len(out, count) };
    for (key, value) in members {
        match int_key(key) {
            _ if is_list => {}
            Some(number) => _ = encode::write_sint(out, number),
            None => write_plain(tree, key, out),
        }
        write_plain(tree, value, out);
    }
}
