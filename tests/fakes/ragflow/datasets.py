"""Datasets, retrieval, documents and chunk images."""

import re
from pathlib import PurePosixPath

from aiohttp import web

from .chats import filtered
from .model import Chunk, Document
from .wire import SCORES, TENANT_ID, Refusal, ok, page_of, reference, route

TEXT_TYPES = {".txt", ".md", ".csv", ".json", ".html", ".htm"}
OTHER_TYPES = {
    ".pdf",
    ".doc",
    ".docx",
    ".ppt",
    ".pptx",
    ".xls",
    ".xlsx",
    ".eml",
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
}


def chunk_count(fake, **match):
    return sum(all(getattr(chunk, key) == value for key, value in match.items()) for chunk in fake.chunks)


def documents_in(fake, dataset_id):
    if dataset_id not in fake.datasets:
        raise Refusal(102, f"You don't own the dataset {dataset_id}.")
    return {id: document for id, document in fake.documents.items() if document.dataset_id == dataset_id}


@route("GET", "/datasets")
async def list_datasets(fake, call):
    if int(call.query.get("page_size", 30)) > 100 and fake.since("0.26.0"):
        raise Refusal(101, "Field: <page_size> - Message: <Value error, page_size must be less than or equal to 100>")
    datasets = filtered(fake.datasets.values(), call.query)
    if not datasets and (wanted := call.query.get("id") or call.query.get("name")):
        if not fake.since("0.19.0"):
            raise Refusal(102, f"You don't own the dataset {wanted}")
        code = 102 if fake.since("0.25.0") else 108
        raise Refusal(code, f"User '{TENANT_ID}' lacks permission for dataset '{wanted}'")
    page = [
        {
            "id": dataset.id,
            "name": dataset.name,
            "description": dataset.description,
            "chunk_count": chunk_count(fake, dataset_id=dataset.id),
            "document_count": len(documents_in(fake, dataset.id)),
        }
        for dataset in page_of(fake, datasets, call.query)
    ]
    return ok(page, **({"total_datasets": len(datasets)} if fake.since("0.21.0") else {}))


def retrieved_chunk(fake, chunk):
    return {
        "id": chunk.id,
        "content": chunk.content,
        "document_id": chunk.document_id,
        "document_keyword": chunk.document,
        "dataset_id": chunk.dataset_id,
        "image_id": chunk.image_id,
        "important_keywords": [],
        "positions": chunk.positions,
        **SCORES,
    }


def retrieve(fake, options):
    ids = options.get("dataset_ids")
    if not ids:
        raise Refusal(102, "`dataset_ids` is required.")
    if unknown := [id for id in ids if id not in fake.datasets]:
        raise Refusal(102, f"You don't own the dataset {unknown[0]}.")
    if "question" not in options:
        raise Refusal(102, "`question` is required.")
    for document_id in options.get("document_ids") or ():
        if document_id not in fake.documents or fake.documents[document_id].dataset_id not in ids:
            raise Refusal(102, f"The datasets don't own the document {document_id}")
    hits = fake.search(options["question"], ids)
    if options.get("document_ids"):
        hits = [chunk for chunk in hits if chunk.document_id in options["document_ids"]]
    result = reference(fake, page_of(fake, hits, options), retrieved_chunk) | {"total": len(hits)}
    if not options["question"]:
        result["doc_aggs"] = {}
    if options.get("use_kg") and fake.graph_hit:
        graph = Chunk(fake.graph_hit, "Related content in Knowledge Graph", positions=[], document_id="")
        result["chunks"].insert(0, retrieved_chunk(fake, graph) | {"dataset_id": ids})
    return result


@route("POST", "/retrieval")
async def retrieval(fake, call):
    return ok(retrieve(fake, call.body))


def document_shape(document):
    return {
        "id": document.id,
        "name": document.name,
        "location": document.name,
        "dataset_id": document.dataset_id,
        "size": len(document.content),
        "run": document.run,
        "type": "doc",
    }


@route("POST", "/datasets/{dataset_id}/documents")
async def upload(fake, call, dataset_id):
    names = {document.name for document in documents_in(fake, dataset_id).values()}
    files = [part for part in (await call.http.post()).getall("file", []) if isinstance(part, web.FileField)]
    if not files:
        raise Refusal(101, "No file part!")
    stored, errors = [], []
    for part in files:
        with part.file as file:
            path, content = PurePosixPath(part.filename), file.read()
        if len(part.filename.encode()) > 255:
            raise Refusal(101, "File name must be 255 bytes or less.")
        if path.suffix.lower() not in TEXT_TYPES | OTHER_TYPES:
            errors.append(f"{part.filename}: This type of file has not been supported yet!")
            continue
        # A name that is taken gets a number; nothing is replaced.
        candidates = [part.filename, *(f"{path.stem}({n + 1}){path.suffix}" for n in range(len(names)))]
        document = Document(next(name for name in candidates if name not in names), dataset_id, content)
        names.add(document.name)
        fake.documents[document.id] = document
        stored.append(document_shape(document))
    if errors:
        raise Refusal(500, "\n".join(errors))
    return ok(stored)


def named_documents(fake, dataset_id, ids):
    documents = documents_in(fake, dataset_id)
    if unknown := [id for id in ids if id not in documents]:
        raise Refusal(102, f"{'you' if fake.since('0.27.0') else 'You'} don't own the document {unknown[0]}")
    return [documents[id] for id in ids]


def drop_chunks(fake, document):
    fake.chunks[:] = [chunk for chunk in fake.chunks if chunk.document_id != document.id]


@route("POST", "/datasets/{dataset_id}/documents/parse", since="0.25.1")
@route("POST", "/datasets/{dataset_id}/chunks")
async def parse(fake, call, dataset_id):
    if not call.body.get("document_ids"):
        raise Refusal(102, "`document_ids` is required")
    documents = named_documents(fake, dataset_id, call.body["document_ids"])
    for document in documents:
        if document.run == "RUNNING":
            raise Refusal(102, "Can't parse document that is currently being processed")
        drop_chunks(fake, document)
        document.run, document.progress_msg, document.polls_left = (
            "RUNNING",
            "Task is queued...",
            fake.parse_polls,
        )
        if not fake.parse_polls:
            finish_parsing(fake, document)
    return ok({"success_count": len(documents)} if call.http.path.endswith("parse") else None)


def finish_parsing(fake, document):
    log = "\n04:40:13 Task has been received.\n04:40:15 "
    if reason := fake.parse_failures.get(document.name):
        document.run, document.progress_msg = "FAIL", f"{log}[ERROR]{reason}"
        return
    if PurePosixPath(document.name).suffix.lower() in TEXT_TYPES:
        passages = re.split(r"\n\s*\n", document.content.decode(errors="replace"))
        for n, passage in enumerate(filter(str.strip, passages)):
            place = {"positions": [[n + 1, n, n, n, n]], "document_id": document.id}
            fake.chunks.append(Chunk(passage.strip(), document.name, dataset_id=document.dataset_id, **place))
    document.run, document.progress_msg = "DONE", f"{log}Task done."


@route("GET", "/datasets/{dataset_id}/documents")
async def list_documents(fake, call, dataset_id):
    documents = filtered(documents_in(fake, dataset_id).values(), call.query)
    if not documents and (wanted := call.query.get("id") or call.query.get("name")):
        named_documents(fake, dataset_id, [wanted])
    documents = [d for d in documents if call.query.get("keywords", "").lower() in d.name.lower()]
    page = []
    for document in page_of(fake, documents, call.query):
        if document.run == "RUNNING":
            if document.polls_left <= 0:
                finish_parsing(fake, document)
            document.polls_left -= 1
        status = {
            "progress": {"UNSTART": 0.0, "RUNNING": 0.5, "DONE": 1.0}.get(document.run, -1.0),
            "progress_msg": document.progress_msg,
            "chunk_count": chunk_count(fake, document_id=document.id),
        }
        page.append(document_shape(document) | status)
    return ok({"docs": page, "total": len(documents)})


@route("DELETE", "/datasets/{dataset_id}/documents")
async def delete_documents(fake, call, dataset_id):
    # Older servers read a missing list as "all of them".
    ids = call.body.get("ids") or ([] if fake.since("0.25.0") else list(documents_in(fake, dataset_id)))
    for document in named_documents(fake, dataset_id, ids):
        drop_chunks(fake, document)
        fake.documents.pop(document.id, None)
    return ok()


@route("GET", "/datasets/{dataset_id}/documents/{document_id}")
async def download(fake, call, dataset_id, document_id):
    document = documents_in(fake, dataset_id).get(document_id)
    if not document:
        old = f"The dataset not own the document {document_id}."
        raise Refusal(102, "document not found" if fake.since("0.27.0") else old)
    disposition = {"Content-Disposition": f'attachment; filename="{document.name}"'}
    return web.Response(body=document.content, headers=disposition, content_type="application/octet-stream")


@route("GET", "/v1/document/image/{image_id}", before="0.25.1", key_since="999")
@route("GET", "/documents/images/{image_id}", since="0.25.1", key_since="0.26.0")
async def image(fake, call, image_id):
    if data := fake.images.get(image_id):
        png = fake.since("0.27.0") and data.startswith(b"\x89PNG")
        return web.Response(body=data, headers={"Content-Type": "image/png" if png else "image/JPEG"})
    if fake.since("0.26.0"):
        raise Refusal(102, "Image not found.")
    raise Refusal(100, "TypeError('The view function did not return a valid response.')", data=None)
