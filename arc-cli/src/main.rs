mod desk;

fn main() {}
