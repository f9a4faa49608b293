//! A sheet of cells, to do to an export what people do in a spreadsheet.

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// From a table with no quoted cells.
    pub fn parse(text: &str, separator: char) -> Self {
        assert!(!text.contains('"'), "{text}");
        let mut rows = text.lines().map(|line| Vec::from_iter(line.split(separator).map(String::from)));
        Table { header: rows.next().unwrap(), rows: rows.collect() }
    }

    pub fn of_objects(objects: &[Value]) -> Self {
        let header = Vec::from_iter(objects[0].as_object().unwrap().keys().cloned());
        let cell =
            |value: &Value| value.as_str().map_or_else(|| value.to_string().replace([',', '"'], " "), String::from);
        let rows = objects.iter().map(|object| header.iter().map(|name| cell(&object[name])).collect()).collect();
        Table { header, rows }
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|other| other == name)
    }

    pub fn get(&self, row: usize, name: &str) -> &str {
        &self.rows[row][self.column(name).unwrap()]
    }

    pub fn set(&mut self, row: usize, name: &str, value: &str) -> &mut Self {
        let column = self.column(name).unwrap();
        self.rows[row][column] = value.into();
        self
    }

    pub fn add(&mut self, name: &str) -> &mut Self {
        self.header.push(name.into());
        self.rows.iter_mut().for_each(|row| row.push(String::new()));
        self
    }

    pub fn delete(&mut self, name: &str) -> &mut Self {
        if let Some(column) = self.column(name) {
            self.rows.iter_mut().chain([&mut self.header]).for_each(|row| drop(row.remove(column)));
        }
        self
    }

    pub fn keep(&mut self, names: &[&str]) -> &mut Self {
        for name in self.header.clone().iter().filter(|name| !names.contains(&name.as_str())) {
            self.delete(name);
        }
        self
    }

    /// Writes `codes` for negative, neutral and positive.
    pub fn recode(&mut self, codes: [&str; 3]) -> &mut Self {
        for row in 0..self.rows.len() {
            if let Some(class) =
                ["negative", "neutral", "positive"].iter().position(|&label| label == self.get(row, "label"))
            {
                self.set(row, "label", codes[class]);
            }
        }
        self
    }

    pub fn to_csv(&self) -> String {
        [&self.header].into_iter().chain(&self.rows).map(|row| row.join(",") + "\n").collect()
    }
}
