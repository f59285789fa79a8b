//! A simulated machine room. The model can show it; only a person at the dashboard can switch anything.

use mortise_sdk::{Error, Result, data, storage, tool};

/// Each device's id, name, power in watts, and what it does to the temperature while it runs.
const DEVICES: [(&str, &str, u32, f64); 5] = [
    ("rack-a", "Rack A", 4200, 6.0),
    ("rack-b", "Rack B", 3800, 5.5),
    ("cooling", "Cooling", 2500, -9.0),
    ("ventilation", "Ventilation", 400, -2.0),
    ("lights", "Lights", 120, 0.5),
];
const IDLE_CELSIUS: f64 = 21.0;

#[data]
struct Device {
    id: String,
    name: String,
    watts: u32,
    on: bool,
}

#[data]
struct Room {
    celsius: f64,
    watts: u32,
    devices: Vec<Device>,
}

/// Shows the machine room: its temperature, its power draw and which devices are on.
#[tool]
fn show_room() -> Result<Room> {
    let mut room = Room { celsius: IDLE_CELSIUS, watts: 0, devices: Vec::new() };
    for (id, name, watts, warming) in DEVICES {
        let on = storage::get(id)?.unwrap_or(true);
        if on {
            room.celsius += warming;
            room.watts += watts;
        }
        room.devices.push(Device { id: id.into(), name: name.into(), watts, on });
    }
    Ok(room)
}

/// Switches a device on or off.
#[tool(write)]
fn set_switch(
    /// The device's id.
    device: String,
    on: bool,
) -> Result<Room> {
    if !DEVICES.iter().any(|(id, ..)| *id == device) {
        return Err(Error::new(format_args!("there is no device {device:?}")));
    }
    storage::set(&device, &on)?;
    show_room()
}

mortise_sdk::export!(show_room, set_switch);
