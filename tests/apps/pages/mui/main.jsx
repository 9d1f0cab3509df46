import DeleteIcon from "@mui/icons-material/Delete";
import {
  Alert,
  Autocomplete,
  Button,
  Container,
  CssBaseline,
  FormControlLabel,
  IconButton,
  MenuItem,
  Slider,
  Snackbar,
  Stack,
  Switch,
  TextField,
  Typography,
} from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import { save } from "../api.js";
import { mount } from "../mount.jsx";

const MATERIALS = ["Brass", "Copper", "Nylon", "Oak", "Rubber", "Steel", "Tin", "Zinc"];
const SHAPES = ["bolt", "bracket", "clamp", "dowel", "hinge", "hook", "nut", "rivet", "spring", "washer"];
const PARTS = MATERIALS.flatMap((material) => SHAPES.map((shape) => `${material} ${shape}`)).map(
  (name, index) => ({ id: index + 1, name, stock: ((index + 1) * 37) % 83, quantity: 0 }),
);

function Order() {
  const [parts, setParts] = useState(PARTS);
  const [supplier, setSupplier] = useState(/** @type {string | null} */ (null));
  const [shipping, setShipping] = useState("Road");
  const [delivery, setDelivery] = useState(/** @type {dayjs.Dayjs | null} */ (dayjs("2030-03-10")));
  const [deposit, setDeposit] = useState(20);
  const [insured, setInsured] = useState(false);
  const [placed, setPlaced] = useState(false);

  /** @type {import("@mui/x-data-grid").GridColDef<(typeof PARTS)[number]>[]} */
  const columns = [
    { field: "name", headerName: "Part", flex: 1 },
    { field: "stock", headerName: "In stock", type: "number", width: 160 },
    { field: "quantity", headerName: "Quantity", type: "number", width: 160, editable: true },
    {
      field: "remove",
      headerName: "",
      sortable: false,
      renderCell: ({ id }) => (
        <IconButton onClick={() => setParts(parts.filter((part) => part.id !== id))}>
          <DeleteIcon />
        </IconButton>
      ),
    },
  ];

  async function place() {
    const lines = parts.filter((part) => part.quantity > 0).map(({ name, quantity }) => ({ name, quantity }));
    await save("order", {
      supplier,
      shipping,
      delivery: delivery?.format("YYYY-MM-DD"),
      deposit,
      insured,
      lines,
    });
    setPlaced(true);
  }

  return (
    <Container component="main" sx={{ py: 2 }}>
      <Stack spacing={2}>
        <Typography variant="h5" component="h1">
          New order
        </Typography>
        <Stack direction="row" spacing={2}>
          <Autocomplete
            options={["Eastern Fasteners", "Northern Metals", "Northern Timber", "Western Plastics"]}
            value={supplier}
            onChange={(_, value) => setSupplier(value)}
            renderInput={(params) => <TextField {...params} label="Supplier" />}
            sx={{ width: 280 }}
          />
          <TextField
            select
            label="Shipping"
            value={shipping}
            onChange={(event) => setShipping(event.target.value)}
            sx={{ width: 160 }}
          >
            {["Road", "Rail", "Air"].map((way) => (
              <MenuItem key={way} value={way}>
                {way}
              </MenuItem>
            ))}
          </TextField>
          <DatePicker label="Delivery" value={delivery} onChange={setDelivery} />
          <FormControlLabel
            label="Insured"
            control={<Switch checked={insured} onChange={(_, checked) => setInsured(checked)} />}
          />
        </Stack>
        <div>
          <Typography id="deposit">Deposit</Typography>
          <Slider
            aria-labelledby="deposit"
            value={deposit}
            step={5}
            valueLabelDisplay="auto"
            onChange={(_, value) => setDeposit(value)}
            sx={{ width: 400 }}
          />
        </div>
        <div style={{ height: 380 }}>
          <DataGrid
            rows={parts}
            columns={columns}
            processRowUpdate={(edited) => {
              setParts(parts.map((part) => (part.id === edited.id ? edited : part)));
              return edited;
            }}
          />
        </div>
        <Button variant="contained" disabled={!supplier} onClick={place}>
          Place order
        </Button>
      </Stack>
      <Snackbar open={placed} autoHideDuration={3000} onClose={() => setPlaced(false)}>
        <Alert severity="success">Order placed</Alert>
      </Snackbar>
    </Container>
  );
}

mount(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <CssBaseline />
    <Order />
  </LocalizationProvider>,
);
