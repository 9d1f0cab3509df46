import { DeleteOutlined, PlusOutlined } from "@ant-design/icons";
import {
  App,
  Button,
  Flex,
  Form,
  Input,
  Modal,
  Popconfirm,
  Select,
  Switch,
  Table,
  Tag,
  Typography,
} from "antd";
import { useState } from "react";
import { save } from "../api.js";
import { mount } from "../mount.jsx";

/** @typedef {{name: string, region: string, roles: string[], backups: boolean}} Server */

const REGIONS = [
  "Amsterdam",
  "Bogotá",
  "Cairo",
  "Dublin",
  "Frankfurt",
  "Helsinki",
  "Jakarta",
  "Lagos",
  "Lisbon",
  "Madrid",
  "Mumbai",
  "Nairobi",
  "Osaka",
  "Paris",
  "Santiago",
  "Seoul",
  "Sydney",
  "Toronto",
  "Warsaw",
  "Zurich",
].map((city, index) => ({ value: `r${index + 1}`, label: city }));
const ROLES = ["Web", "Database", "Cache", "Queue"].map((label) => ({ value: label.toLowerCase(), label }));

function Servers() {
  const { message } = App.useApp();
  const [form] = Form.useForm();
  const [adding, setAdding] = useState(false);
  const [servers, setServers] = useState(
    /** @type {Server[]} */ ([
      { name: "alder", region: "r4", roles: ["web"], backups: true },
      { name: "birch", region: "r13", roles: ["queue"], backups: false },
    ]),
  );

  /**
   * @param {Server[]} next
   * @param {string} done
   */
  async function update(next, done) {
    await save("servers", next);
    setServers(next);
    setAdding(false);
    message.success(done);
  }

  /** @type {import("antd").TableColumnsType<Server>} */
  const columns = [
    { title: "Name", dataIndex: "name", sorter: (a, b) => a.name.localeCompare(b.name) },
    { title: "Region", render: (_, { region }) => REGIONS.find(({ value }) => value === region)?.label },
    { title: "Roles", render: (_, { roles }) => roles.map((role) => <Tag key={role}>{role}</Tag>) },
    {
      key: "remove",
      render: (_, server) => (
        <Popconfirm
          title="Remove this server?"
          onConfirm={() =>
            update(
              servers.filter((other) => other !== server),
              "Server removed",
            )
          }
        >
          <Button danger icon={<DeleteOutlined />} />
        </Popconfirm>
      ),
    },
  ];

  return (
    <main style={{ padding: 24 }}>
      <Flex justify="space-between" align="center">
        <Typography.Title level={2}>Servers</Typography.Title>
        <Button type="primary" icon={<PlusOutlined />} onClick={() => setAdding(true)}>
          Add server
        </Button>
      </Flex>
      <Table rowKey="name" columns={columns} dataSource={servers} />
      <Modal
        title="New server"
        open={adding}
        onOk={form.submit}
        onCancel={() => setAdding(false)}
        afterClose={form.resetFields}
      >
        <Form
          form={form}
          layout="vertical"
          initialValues={{ roles: [], backups: false }}
          onFinish={(server) => update([...servers, server], "Server added")}
        >
          <Form.Item name="name" label="Name" rules={[{ required: true }]}>
            <Input />
          </Form.Item>
          <Form.Item name="region" label="Region" rules={[{ required: true, message: "Choose a region" }]}>
            <Select showSearch={{ optionFilterProp: "label" }} options={REGIONS} placeholder="Nearest city" />
          </Form.Item>
          <Form.Item name="roles" label="Roles">
            <Select mode="multiple" options={ROLES} />
          </Form.Item>
          <Form.Item name="backups" label="Backups">
            <Switch />
          </Form.Item>
        </Form>
      </Modal>
    </main>
  );
}

mount(
  <App>
    <Servers />
  </App>,
);
