import {
  DndContext,
  KeyboardSensor,
  PointerSensor,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import {
  SortableContext,
  sortableKeyboardCoordinates,
  useSortable,
  verticalListSortingStrategy,
} from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { useState } from "react";
import { save } from "../api.js";
import { mount } from "../mount.jsx";
import "./board.css";

/** @param {{title: string}} props */
function Card({ title }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id: title });
  const style = { transform: CSS.Translate.toString(transform), transition };
  return (
    <div className="card" ref={setNodeRef} style={style} {...attributes} {...listeners}>
      {title}
    </div>
  );
}

/** @param {{name: string, cards: string[]}} props */
function Column({ name, cards }) {
  const { setNodeRef, isOver } = useDroppable({ id: name });
  return (
    <div className={isOver ? "column over" : "column"} ref={setNodeRef}>
      <h2>{name}</h2>
      <SortableContext items={cards} strategy={verticalListSortingStrategy}>
        {cards.map((title) => (
          <Card key={title} title={title} />
        ))}
      </SortableContext>
    </div>
  );
}

function Board() {
  const [board, setBoard] = useState(
    /** @type {Record<string, string[]>} */ ({
      "To do": ["Write the tests", "Update the manual", "Fix the login"],
      Doing: ["Draw the icons"],
      Done: [],
    }),
  );
  const sensors = useSensors(
    useSensor(PointerSensor, { activationConstraint: { distance: 8 } }),
    useSensor(KeyboardSensor, { coordinateGetter: sortableKeyboardCoordinates }),
  );

  /** @param {import("@dnd-kit/core").DragEndEvent} event */
  function drop({ active, over }) {
    if (!over || over.id === active.id) return;
    const [card, target] = [String(active.id), String(over.id)];
    const columns = Object.entries(board).map(([name, cards]) => {
      const others = cards.filter((other) => other !== card);
      const place = name === target ? others.length : cards.indexOf(target);
      return [name, place < 0 ? others : others.toSpliced(place, 0, card)];
    });
    const next = Object.fromEntries(columns);
    setBoard(next);
    save("board", next);
  }

  return (
    <main>
      <h1>Sprint board</h1>
      <DndContext sensors={sensors} onDragEnd={drop}>
        <div className="board">
          {Object.entries(board).map(([name, cards]) => (
            <Column key={name} name={name} cards={cards} />
          ))}
        </div>
      </DndContext>
    </main>
  );
}

mount(<Board />);
